<?xml version="1.0" encoding="UTF-8"?>
<!-- Kestrel-1 is a made-up core. -->
<pmus version="2">
    <pmu id="ARMv8_Kestrel_1" cpuid="0x007e1" core_name="Kestrel-1" pmnc_counters="6" profile="8a"/>
</pmus>
