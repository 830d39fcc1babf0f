"""Help in which flags and arguments look as they are typed."""

from typing import Any

from typer.core import TyperCommand


def hide_types(parameters: list[Any]) -> list[Any]:
    """Typer would show `--json <bool>`, as if a value had to follow, and `<list[str]>` beside an argument."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False) or parameter.param_type_name == "argument":
            parameter.display_type_rich = lambda ctx: None
    return parameters


class PlainCommand(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return hide_types(super().get_params(ctx))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """Typer would show `{AGENT...}...`."""
        arguments = [parameter for parameter in self.params if parameter.param_type_name == "argument"]
        return ["[OPTIONS]", *(f"{each.metavar}" if each.required else f"[{each.metavar}]" for each in arguments)]
