/*
 * probe pmus|validate|list|encode PMU
 *
 * `encode` reads an event from each line and prints its `config` and `config1`, or an empty line.
 * With HEADER defined, the table ARRAY from that file first replaces that of DESCRIPTOR.
 */
#include <stdio.h>
#include <string.h>
#include <perfmon/pfmlib.h>

#ifdef HEADER
#include "pfmlib_priv.h"
#include PRIVATE
#include HEADER
#endif

static void list(const pfm_pmu_info_t *pmu)
{
	for (int i = pmu->first_event; i != -1; i = pfm_get_event_next(i)) {
		pfm_event_info_t event = { .size = sizeof(event) };
		int umasks = 0;

		pfm_get_event_info(i, PFM_OS_NONE, &event);
		for (int j = 0; j < event.nattrs; j++) {
			pfm_event_attr_info_t attr = { .size = sizeof(attr) };

			pfm_get_event_attr_info(i, j, PFM_OS_NONE, &attr);
			if (attr.type == PFM_ATTR_UMASK)
				umasks += printf("%s:%s\n", event.name, attr.name);
		}
		if (!umasks)
			puts(event.name);
	}
}

static void encode(void)
{
	char name[4096];

	while (fgets(name, sizeof(name), stdin)) {
		uint64_t codes[4] = { 0 };
		pfm_pmu_encode_arg_t arg = { .codes = codes, .count = 4, .size = sizeof(arg) };

		name[strcspn(name, "\n")] = '\0';
		if (pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, &arg) == PFM_SUCCESS)
			printf("%" PRIx64 " %" PRIx64, codes[0], codes[1] | codes[2] << 32);
		putchar('\n');
	}
}

int main(int argc, char **argv)
{
#ifdef HEADER
	DESCRIPTOR.pe = ARRAY;
	DESCRIPTOR.pme_count = LIBPFM_ARRAY_SIZE(ARRAY);
#endif
	if (argc != 3 || pfm_initialize() != PFM_SUCCESS)
		return 2;

	for (int i = PFM_PMU_NONE; i < PFM_PMU_MAX; i++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm_get_pmu_info(i, &pmu) != PFM_SUCCESS)
			continue;
		if (!strcmp(argv[1], "pmus"))
			puts(pmu.name);
		if (strcmp(pmu.name, argv[2]))
			continue;
		if (!strcmp(argv[1], "validate"))
			return pfm_pmu_validate(i, stdout) != PFM_SUCCESS;
		if (!strcmp(argv[1], "list"))
			list(&pmu);
		else
			encode();
		return 0;
	}
	if (!strcmp(argv[1], "pmus"))
		return 0;
	fprintf(stderr, "the library has no PMU %s\n", argv[2]);
	return 2;
}
