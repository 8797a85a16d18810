"""A user's Jinja template as a target. It runs in Jinja's sandbox, in a process with limits."""

import json
import re
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from jinja2 import FunctionLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError, Undefined
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from evgen.codegen import EmitOptions, Omission, Output, template_parts
from evgen.formats import text
from evgen.model import Pmu
from evgen.system import inputs
from evgen.system.confined import LimitError, within
from evgen.system.errors import InputError, NotApplicableError

MAX_SECONDS, MAX_MEMORY = 10, 768 << 20  # for one PMU
MAX_BYTES = 1 << 20  # of a template

_MARKUP = ("xml", "html", "htm", "xhtml", "svg")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


class Template:
    def __init__(self, path: Path) -> None:
        self._path = path

    def check_applies(self, pmu: Pmu) -> None:
        """Only running the template can tell."""

    def generate(self, pmu: Pmu, options: EmitOptions) -> Output:
        try:
            return within(MAX_MEMORY, MAX_SECONDS, partial(_render, self._path, pmu))
        except LimitError as error:
            limit = f"{MAX_SECONDS} s of processor time" if error.is_time else f"{MAX_MEMORY >> 20} MiB"
            raise InputError(self._path, f"for {pmu.id}, it takes more than the limit of {limit}") from None


def _render(path: Path, pmu: Pmu) -> Output:
    extension, omitted, loaded = template_parts(path)[1], list[Omission](), set[str]()

    def omit(what: Any, cause: str) -> str:
        omitted.append(Omission(str(getattr(what, "name", what)), str(cause)))
        return ""

    environment = ImmutableSandboxedEnvironment(
        loader=FunctionLoader(partial(_source, path, loaded)),
        undefined=StrictUndefined,
        autoescape=extension.rpartition(".")[2].lower() in _MARKUP,
        finalize=_printable,
        extensions=["jinja2.ext.loopcontrols"],
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= _FILTERS
    # With these, `check` would never find the output up to date.
    del environment.filters["random"], environment.globals["lipsum"]
    environment.globals |= {"pmu": pmu, "omit": omit, "skip": _skip}
    try:
        rendered = environment.get_template(path.name).render()
        rendered.encode()
    except (NotApplicableError, InputError, MemoryError):
        raise
    except TemplateSyntaxError as error:
        raise InputError(error.filename or path, error.message or "bad syntax", error.lineno) from None
    except Exception as error:  # a template can raise whatever Python's operators do
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in loaded]
        file, line = (frames[-1].filename, frames[-1].lineno) if frames else (path, None)
        raise InputError(file, f"{error or type(error).__name__} (for {pmu.id})", line) from None
    if not rendered.strip():
        raise NotApplicableError("the template gives no text")
    return Output({f"{pmu.id}.{extension}": rendered}, omitted)


def _source(main: Path, loaded: set[str], name: str) -> tuple[str, str, None]:
    """A template may include others from its folder, and nothing else that lies there or elsewhere."""
    path = main.parent / name
    target = path.resolve()
    is_near = target.suffix == ".j2" and target.is_relative_to(main.parent.resolve()) and target.is_file()
    if name != main.name and not is_near:
        raise TemplateNotFound(name, f"{name!r} is no `.j2` file in or below the template's folder")
    loaded.add(str(path))
    return inputs.decode(inputs.read_bytes(path, MAX_BYTES), path), str(path), None


def _skip(reason: str) -> NoReturn:
    raise NotApplicableError(str(reason))


def _printable(value: object) -> object:
    """Python would print these as `None`, or with an address that differs in every run."""
    if value is None:
        raise ValueError("this value is none; test for that, or write `or ''` after it")
    if not isinstance(value, Undefined) and (callable(value) or hasattr(value, "__next__")):
        raise ValueError("this is a function or an iterator; call it with (), or add `| join` or `| list`")
    return _NOT_IN_XML.sub(" ", value) if type(value) is str else value


def _of_text(function: Callable[[str], str]) -> Callable[[object], str]:
    return lambda value: function(str(_printable(value)))


def _json(value: object) -> str:
    def simplified(each: object) -> object:
        return dict(each) if isinstance(each, Mapping) else str(_printable(each))

    return json.dumps(msgspec.to_builtins(value, enc_hook=simplified))


def _xml(value: str) -> Markup:
    """For an element's text and for an attribute, where a bare line end would become a blank."""
    return Markup(re.sub("[\t\n\r]", lambda match: f"&#{ord(match[0])};", str(escape(value))))


def _hex(value: int, digits: int = 0) -> str:
    return f"0x{value + 0:0{digits}x}"  # the sum makes an undefined value say what it lacks


_FILTERS: dict[str, Callable[..., str]] = {
    "c_string": _of_text(text.c_string),
    "c_comment": _of_text(text.c_comment),
    "rust_string": _of_text(text.rust_string),
    "json": _json,
    "xml": _of_text(_xml),
    "identifier": _of_text(lambda name: re.sub(r"^(?=\d|$)", "_", text.identifier(name))),
    "one_line": _of_text(text.ascii_line),
    "hex": _hex,
}
