"""The `nextstop` command. Each subcommand's module is imported only when it runs."""

import atexit
import gc
import os
import sys

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from nextstop.core.errors import NextstopError

_COMMANDS = {
    "demo": ("demo.command", "Try it on central Helsinki, with simulated visitors."),
    "import": ("import_", "Make a guide from files, or add to one."),
    "place": ("place", "Show or edit a place, or list what needs attention."),
    "info": ("info", "Show what a guide holds, and its models."),
    "train": ("train", "Fit the default models, or one by name."),
    "activate": ("activate", "Make an earlier model active again."),
    "next": ("next_", "Suggest where to go next."),
    "similar": ("similar", "List places like a given one."),
    "stars": ("stars", "Tell the rating that a visitor would give."),
    "route": ("route", "Suggest a sequence of stops between two places."),
    "journey": ("journey", "Find the quickest way between two places, by public transport too."),
    "plan": ("plan", "Plan days out that keep to opening hours."),
    "saved-plan": ("saved_plan", "Show, share or delete a visitor's saved plan."),
    "edit-plan": ("edit_plan", "Change a saved plan, or go on with it from here."),
    "record": ("record", "Log a visit or other feedback."),
    "history": ("history", "Show all that a guide holds of a visitor."),
    "forget": ("forget", "Erase a visitor."),
    "rules": ("rules", "Leave out, promote or demote places, and see what that does."),
    "brand": ("brand", "Put your title, logo, colour and links on the traveller's page."),
    "texts": ("texts", "Approve or reject what anonymous travellers wrote."),
    "discard": ("discard", "Stop a burst of feedback from counting for others."),
    "columns": ("columns", "Choose which extra columns travellers may see."),
    "serve": ("serve", "Answer over HTTP, with the traveller's and the operator's pages."),
    "learn": ("learn", "Learn from the latest feedback now, list updates, or roll one back."),
    "experiment": ("experiment", "Split real visitors between rankers, and see which they prefer."),
    "simulate": ("simulate", "Try rankers, frozen and learning live, on simulated visitors."),
    "evaluate": ("evaluate", "Compare models on held-out visits."),
    "prepare": ("prepare", "Make a smaller guide: one language, or frequent reviewers."),
    "copy": ("copy", "Back up a guide, even while it is served."),
    "export": ("export", "Write out the tables, or a list for every visitor."),
}
_STRAY_WORDS = " Put quotes around a value with spaces, and repeat an option for each of its values."
_USER_ERROR, _INTERRUPTED = 2, 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def build_app(named: str | None = None) -> App:
    """The command that is `named` has its docstring as help, which says more than its line in the list."""
    app = App(
        name="nextstop",
        help="A self-hosted travel recommender.",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for order, (name, (module, summary)) in enumerate(_COMMANDS.items()):
        app.command(f"nextstop.cli.{module}:run", name=name, help=None if name == named else summary, sort_key=order)
    return app


def main(arguments: list[str] | None = None) -> int:
    if arguments is None:  # this process is the command's alone
        collect_less()
        arguments = sys.argv[1:]
    try:
        build_app(*arguments[:1])(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (NextstopError, CycloptsError) as error:
        from nextstop.cli.output import printable

        mend = _STRAY_WORDS * isinstance(error, UnusedCliTokensError)
        print(f"nextstop: {printable(str(error), lines=True)}{mend}", file=sys.stderr)
        return _USER_ERROR
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as with `| head`; keep Python from complaining again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def collect_less() -> None:
    """Libraries make many objects and free none. Looking through them took a third of a short command's time."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
