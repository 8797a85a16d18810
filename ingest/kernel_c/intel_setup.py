"""Follows `intel_pmu_init` as it runs on each model, to see which tables that model gets."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from evgen.formats.c_source import descendants, operands, text
from evgen.ingest.kernel_c.program import Definition, Program, refusal
from evgen.ingest.kernel_c.x86_rows import cpu_id

INIT = "intel_pmu_init"
UNITS = {"ATOM": "cpu_atom", "CORE": "cpu_core", "TINY": "cpu_lowpower"}  # in the order of their indexes
TABLES = ("event_constraints", "pebs_constraints", "extra_regs")
MAX_STEPS = 20_000  # statements on one model; Linux takes a few hundred
MAX_DEPTH = 40
MAX_MODELS = 500

_MODEL = re.compile(r"boot_cpu_data\.x86_(model|vfm)")
_MEMBER = re.compile(r"x86_pmu\.(\w+)|hybrid\((.+),(\w+)\)|(\w+)->(\w+)")
_HYBRID = re.compile(r"&x86_pmu\.hybrid_pmu\[X86_HYBRID_PMU_(\w+)_IDX\]")
_SETS = re.compile(rb"\b(%b)\)?\s*=\s*\w+\s*;" % "|".join(TABLES).encode())
_LEAVE = "break"  # no label can have this name

# What has been assigned, as written, by unit and member or by None and variable. None is a value that
# depends on more than the model.
State = dict[tuple[str | None, str], str | None]


class Setup:
    def __init__(self, program: Program) -> None:
        self._program, self._init = program, program.definitions[INIT]
        switches = (each for each in descendants(self._init.body) if each.type == "switch_statement")
        chosen = (each for each in switches if _MODEL.fullmatch(_plain(_part(each, "condition")).strip("()")))
        self._switches = list(chosen)
        self._steps, self._cpu = 0, ""
        self._cpu_ids: dict[int, str] = {}  # this and the next by node
        self._flat: dict[int, list[Node]] = {}

    def states(self) -> Iterator[tuple[str, Node, State]]:
        """Each CPU id that has a `case`, with that and what it leads to."""
        # Early on, another switch picks out models that have drivers of their own.
        switch = max(self._switches, key=lambda each: each.end_byte - each.start_byte, default=None)
        if switch is None or switch.has_error:
            raise refusal(self._init.place, f"evgen cannot follow how {INIT} tells models apart")
        if len(cases := operands(_part(switch, "body"))) > MAX_MODELS:
            raise refusal(self._init.place, f"{INIT} has more than the limit of {MAX_MODELS} cases")
        for case in cases:
            if value := case.child_by_field_name("value"):
                with self._program.checking(place := self._init.place_of(case)):
                    self._steps, self._cpu = 0, cpu_id(self._program, text(value), place)
                    state: State = {}
                    if jump := self._run(switch, self._init, state, 0):
                        raise refusal(place, f"evgen cannot follow the jump to `{jump}`")
                    yield self._cpu, case, state

    def _run(self, node: Node, function: Definition, state: State, depth: int) -> str | None:
        """Runs a statement, and gives the label at which to go on, if not at the next."""
        self._steps += 1
        if self._steps > MAX_STEPS or depth > MAX_DEPTH:
            raise refusal(function.place_of(node), "evgen cannot follow this code to its end")
        match node.type:
            case "expression_statement" | "declaration":
                for each in operands(node):
                    self._evaluate(each, function, state, depth)
            case "compound_statement":
                return self._block(node, 0, function, state, depth)
            case "if_statement":
                return self._choose(node, function, state, depth)
            case "switch_statement" if _MODEL.search(text(_part(node, "condition"))):
                return self._switch(_part(node, "body"), function, state, depth)
            case "switch_statement" | "for_statement" | "while_statement" | "do_statement":
                self._either([_part(node, "body"), None], function, state, depth)
            case "goto_statement":
                return text(_part(node, "label"))
            case "break_statement" | "return_statement":
                return node.type.removesuffix("_statement")
        return None

    def _switch(self, body: Node, function: Definition, state: State, depth: int) -> str | None:
        cases = [
            (index, each)
            for index, each in enumerate(self._statements(body))
            if each.type == "case_statement"
        ]
        values = [(index, each.child_by_field_name("value")) for index, each in cases]
        starts = [index for index, value in values if value and self._is_cpu(value, function)]
        starts += [index for index, value in values if value is None]
        jump = self._block(body, starts[0], function, state, depth) if starts else None
        return None if jump == _LEAVE else jump

    def _block(self, block: Node, index: int, function: Definition, state: State, depth: int) -> str | None:
        statements = self._statements(block)
        while index < len(statements):
            jump = self._run(statements[index], function, state, depth + 1)
            index += 1
            if jump:
                labels = [
                    text(each.child_by_field_name("label")) * (each.type == "labeled_statement")
                    for each in statements
                ]
                if jump not in labels:
                    return jump
                index = labels.index(jump)
        return None

    def _statements(self, block: Node) -> list[Node]:
        """In the order of the text, with each label before the statements that the grammar puts inside it."""
        if block.id not in self._flat:
            found, pending = [], operands(block)[::-1]
            while pending:
                found.append(node := pending.pop())
                if node.type in ("case_statement", "labeled_statement"):
                    pending += operands(node)[::-1]
            self._flat[block.id] = found
        return self._flat[block.id]

    def _choose(self, node: Node, function: Definition, state: State, depth: int) -> str | None:
        otherwise = node.child_by_field_name("alternative")
        branches = [_part(node, "consequence"), otherwise and operands(otherwise)[-1]]
        holds = self._holds(_part(node, "condition"), function, 0)
        if holds is None:
            self._either(branches, function, state, depth)
            return None
        taken = branches[not holds]
        return self._run(taken, function, state, depth + 1) if taken else None

    def _either(
        self, branches: Sequence[Node | None], function: Definition, state: State, depth: int
    ) -> None:
        """What the branches leave alike is known. One that returns has failed, and counts for nothing."""
        outcomes = []
        for branch in branches:
            own = dict(state)
            jump = self._run(branch, function, own, depth + 1) if branch else None
            is_loop = branch and branch.parent and branch.parent.type not in ("if_statement", "else_clause")
            if branch and jump and jump != "return" and not (is_loop and jump == _LEAVE):
                raise refusal(function.place_of(branch), "evgen cannot tell whether this jump is taken")
            outcomes += [own] * (jump != "return")
        for key in {key for each in outcomes for key in each}:
            values = {each.get(key) for each in outcomes}
            state[key] = values.pop() if len(values) == 1 else None

    def _holds(self, node: Node, function: Definition, depth: int) -> bool | None:
        """None where the model does not decide."""
        parts, sign = operands(node), text(node.child_by_field_name("operator"))
        if depth > MAX_DEPTH:
            return None
        if node.type == "parenthesized_expression":
            return self._holds(parts[0], function, depth + 1)
        if sign in ("==", "!=") and _MODEL.fullmatch(_plain(parts[0])):
            return self._is_cpu(parts[1], function) == (sign == "==")
        if sign in ("||", "&&"):
            sides, decisive = {self._holds(each, function, depth + 1) for each in parts}, sign == "||"
            return decisive if decisive in sides else None if None in sides else not decisive
        return None

    def _is_cpu(self, node: Node, function: Definition) -> bool:
        if node.id not in self._cpu_ids:
            self._cpu_ids[node.id] = cpu_id(self._program, text(node), function.place_of(node))
        return self._cpu_ids[node.id] == self._cpu

    def _evaluate(self, node: Node, function: Definition, state: State, depth: int) -> None:
        if node.type in ("assignment_expression", "init_declarator"):
            left, right = (_plain(each) for each in operands(node)[:2])
            if (value := operands(node)[-1]).type == "call_expression":
                self._evaluate(value, function, state, depth)
            state[_target(left.lstrip("*"), state)] = (
                right if right == "NULL" else _unit(right, state) or right
            )
        elif node.type == "call_expression":
            callee = self._program.definitions.get(text(_part(node, "function")))
            if callee and callee.type is None and self._sets_tables(text(_part(node, "function"))):
                self._call(callee, operands(_part(node, "arguments")), state, depth)

    def _sets_tables(self, name: str) -> bool:
        reached = (self._program.definitions[each] for each in self._program.reached_from([name]))
        return any(each.type is None and _SETS.search(each.body.text or b"") for each in reached)

    def _call(self, callee: Definition, arguments: Sequence[Node], state: State, depth: int) -> None:
        if callee.body.has_error or not callee.body.parent:
            raise refusal(callee.place, "evgen cannot parse this function")
        heading = text(callee.body.parent).partition("{")[0]
        names = re.findall(r"(\w+)\s*[,)]", heading)
        given: State = {
            (None, n): _unit(_plain(each), state) for n, each in zip(names, arguments, strict=False)
        }
        outer = {key: state.get(key) for key in given}
        state.update(given)
        self._run(callee.body, callee, state, depth + 1)
        state.update(outer)


def _target(written: str, state: State) -> tuple[str | None, str]:
    match = _MEMBER.fullmatch(written)
    if match and match[1]:
        return "cpu", match[1]
    if match and (unit := _unit(match[2] or match[4], state)):
        return unit, match[3] or match[5]
    return None, written


def _unit(written: str, state: State) -> str | None:
    """The unit whose PMU an expression points to."""
    if match := _HYBRID.fullmatch(written):
        return UNITS.get(match[1])
    if written == "NULL":
        return "cpu"
    value = state.get((None, written.removeprefix("&").removesuffix("->pmu")))
    return value if value in ("cpu", *UNITS.values()) else None


def _part(node: Node, field: str) -> Node:
    return node.child_by_field_name(field) or node


def _plain(node: Node) -> str:
    return "".join(text(node).split())
