// SPDX-License-Identifier: GPL-2.0-only
/*
 * Registers generated attribute groups as PMUs, and answers queries on generated constraint tables with the
 * kernel's own constraint_match(). The test puts the generated files, GROUPS and QUERIES in front.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

static struct {
	const char *name;
	const struct attribute_group **groups;
	const struct attribute_group **added;
	struct pmu pmu;
} probes[] = { GROUPS };

static const struct {
	struct event_constraint *table;
	u64 config;
} queries[] = { QUERIES };

static int probe_event_init(struct perf_event *event)
{
	return -ENOENT;
}

/* For each query: the row's counters, its flags, and whether the kernel would add the general counters. */
static int probe_show(struct seq_file *file, void *unused)
{
	struct event_constraint *c;

	for (int i = 0; i < ARRAY_SIZE(queries); i++) {
		for_each_event_constraint(c, queries[i].table)
			if (constraint_match(c, queries[i].config))
				break;
		if (c->weight == -1)
			seq_puts(file, "row none\n");
		else
			seq_printf(file, "row %llx %x %d\n", c->idxmsk64, c->flags,
				   c->cmask == FIXED_EVENT_FLAGS && !use_fixed_pseudo_encoding(c->code));
	}
	return 0;
}

static int __init probe_init(void)
{
	for (int i = 0; i < ARRAY_SIZE(probes); i++) {
		int error;

		probes[i].pmu.attr_groups = probes[i].groups;
		probes[i].pmu.attr_update = probes[i].added;
		probes[i].pmu.event_init = probe_event_init;
		probes[i].pmu.task_ctx_nr = perf_invalid_context;
		error = perf_pmu_register(&probes[i].pmu, probes[i].name, -1);
		if (error)
			return error;
	}
	return proc_create_single("probe", 0444, NULL, probe_show) ? 0 : -ENOMEM;
}
module_init(probe_init);

MODULE_DESCRIPTION("Probes generated PMU tables");
MODULE_LICENSE("GPL");
