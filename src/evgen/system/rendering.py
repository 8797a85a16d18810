"""The Jinja2 environment. Templates loop and substitute; escaping and naming are done in Python."""

from functools import cache
from typing import TYPE_CHECKING

from evgen.system.data import PACKAGE

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = PACKAGE / "templates"


def render(template: str, /, **values: object) -> str:
    """Fill in a template such as `libpfm/arm_events.h.j2`. HTML and XML templates escape every value."""
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    return Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        autoescape=select_autoescape(("html.j2", "xml.j2")),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
