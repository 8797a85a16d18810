<!-- Kestrel-1 is a made-up core. -->

<counter_set name="ARMv8_Kestrel_1_cnt" count="6"/>
<category name="Kestrel-1" counter_set="ARMv8_Kestrel_1_cnt" per_cpu="yes">
    <event counter="ARMv8_Kestrel_1_ccnt" event="0x11" title="Clock" name="Cycles" description="Counts each tick of the core clock"/>
    <event event="0x00" title="Software" name="Increment" description="Goes up by one when software asks for it"/>
    <event event="0x03" title="L1 Data Cache" name="Refill" description="Counts each line that the level 1 data cache has to fetch"/>
    <event event="0x04" title="L1 Data Cache" name="Access" description="Counts each look-up in the level 1 data cache"/>
    <event event="0x08" title="Instructions" name="Retired" description="Counts each instruction that completes"/>
    <event event="0x10" title="Branch" name="Mispredicted" description="Counts each branch that went another way than predicted"/>
    <event event="0xc0" title="Talon" name="Stall" description="Counts each cycle in which the talon unit holds up issue"/>
    <event event="0xc1" title="Talon" name="Flush" description="Counts each time that the talon unit drops its queue"/>
    <event event="0xc2" title="Perch" name="Hit" description="Counts each load that finds its data in the perch buffer"/>
    <event event="0xc3" title="Perch" name="Miss" description="Counts each load that has to go past the perch buffer"/>
</category>
