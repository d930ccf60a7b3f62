"""`homewatt documents ...`, `homewatt search`, `homewatt guide` and `homewatt incentives`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from homewatt.app.files import read_file
from homewatt.app.home_calls import call
from homewatt.app.options import HomeOption, JsonOption
from homewatt.shared.errors import Invalid, NotFound, TooLarge

if TYPE_CHECKING:
    from homewatt.shared.http.client import Api

commands = typer.Typer()
document_commands = typer.Typer(
    help="Add, list and delete a home's documents.", no_args_is_help=True
)
commands.add_typer(document_commands, name="documents", rich_help_panel="Set up")

SUFFIXES = (".pdf", ".md", ".markdown", ".txt", ".html", ".htm")

Which = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its id or its name.")]
CategoryOption = Annotated[str | None, typer.Option(help="A label, such as rates or manuals.")]


@document_commands.command("add", epilog="Example: homewatt documents add lease.pdf ~/manuals")
def add_documents(
    paths: Annotated[list[Path], typer.Argument(help="PDF, Markdown, text or HTML; or folders.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Update those of the same name.")
    ] = False,
    title: Annotated[str | None, typer.Option(help="How citations name it.")] = None,
    date: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="When it was written.")
    ] = None,
    category: CategoryOption = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Add documents, so that questions can be answered from them."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    files = [pair for path in paths for pair in _files_in(path)]
    options = {"replace": replace, "title": title, "date": date, "category": category}
    added, refused = [], []
    with connect("knowledge") as api:
        api.get(home_path(home))
        for name, path in files:
            try:
                with terminal.working(f"Indexing {name}"):
                    upload, form = {"file": read_file(path)}, options | {"name": name}
                    added.append(api.upload("POST", f"{home_path(home)}/documents", upload, form))
            except (Invalid, TooLarge) as refusal:
                refused.append({"name": name, **refusal.body()})
                terminal.warn(f"{name}: {refusal.detail}")
                continue
            if not as_json:
                _show_added(added[-1])
    if as_json:
        terminal.print_json({"documents": added, "refused": refused})
    if refused:
        raise typer.Exit(1)


def _files_in(path: Path) -> list[tuple[str, Path]]:
    """A file in a folder is named by its path within it."""
    if not path.is_dir():
        return [(path.name, path)]
    inside = {file.relative_to(path): file for file in sorted(path.rglob("*")) if file.is_file()}
    files = [
        (name.as_posix(), file)
        for name, file in inside.items()
        if name.suffix.lower() in SUFFIXES and not any(p.startswith(".") for p in name.parts)
    ]
    if not files:
        raise Invalid(f"{path} holds no PDF, Markdown, text or HTML files. Check the folder.")
    return files


def _show_added(document: dict[str, Any]) -> None:
    from homewatt.app import terminal
    from homewatt.shared.domain.wording import count

    pages = f"{count(document['pages'], 'page')}, " if document["pages"] else ""
    terminal.say(
        f"{document['name']} is searchable: {pages}{count(document['passages'], 'passage')}."
    )
    terminal.show_notes(document["notes"])


@document_commands.command("list")
def list_documents(home: HomeOption = "default", as_json: JsonOption = False) -> None:
    """List the documents, and the state of their index."""
    from homewatt.app import terminal

    result = call("knowledge", "GET", home, "/documents")
    if result["documents"] and not as_json:
        columns = ["id", "name", "date", "category", "pages", "status"]
        rows = ([document[column] for column in columns] for document in result["documents"])
        terminal.table([column.capitalize() for column in columns], rows)
    terminal.show_result(result, as_json)


@document_commands.command(
    "replace", epilog="Example: homewatt documents replace rates.pdf new.pdf"
)
def replace_document(
    which: Which, file: Path, home: HomeOption = "default", as_json: JsonOption = False
) -> None:
    """Put a new file in a document's place."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect

    with connect("knowledge") as api, terminal.working(f"Indexing {file.name}"):
        result = api.upload("PUT", _path_of(api, home, which), {"file": read_file(file)})
    terminal.print_json(result) if as_json else _show_added(result)


@document_commands.command("delete", epilog="Example: homewatt documents delete lease.pdf")
def delete_document(
    which: Which, home: HomeOption = "default", as_json: JsonOption = False
) -> None:
    """Delete a document."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect

    with connect("knowledge") as api:
        result = api.delete(_path_of(api, home, which))
    terminal.print_json(result) if as_json else terminal.say(f"Deleted {which}.")


def _path_of(api: "Api", home: str, which: str) -> str:
    from homewatt.shared.http.client import home_path

    return f"{home_path(home)}/documents/{_id_of(api, home, which)}"


def _id_of(api: "Api", home: str, which: str) -> str:
    from homewatt.shared.http.client import home_path

    listed = api.get(f"{home_path(home)}/documents")["documents"]
    ids = [str(each["id"]) for each in listed if which in (each["id"], each["name"])]
    if not ids:
        raise NotFound(f"No document is called {which}. `homewatt documents list` shows them.")
    if len(ids) > 1:
        raise Invalid(f"Several documents are called {which}. Give one id: {', '.join(ids)}.")
    return ids[0]


@commands.command(
    "search",
    rich_help_panel="Understand",
    epilog='Example: homewatt search "who pays for repairs?"',
)
def search(
    question: str,
    count: Annotated[int, typer.Option("--count", "-k", help="How many passages.")] = 4,
    document: Annotated[str | None, typer.Option(help="An id, a name, or `guide`.")] = None,
    category: CategoryOption = None,
    full: Annotated[bool, typer.Option("--full", help="Show whole passages.")] = False,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Find the passages in your documents that answer a question."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect
    from homewatt.shared.http.client import home_path

    with connect("knowledge") as api:
        if document and document != "guide":
            document = _id_of(api, home, document)
        query = {"q": question, "k": count, "document": document, "category": category}
        result = api.get(f"{home_path(home)}/search", query)
    if as_json or not result["passages"]:
        terminal.show_result(result, as_json)
        return
    for passage in result["passages"]:
        page = passage["page"] and f"page {passage['page']}"
        terminal.say(", ".join(filter(None, [passage["title"], page, passage["date"]])), "bold")
        terminal.say(passage["text" if full else "answer"] + "\n")
    terminal.show_notes(result["notes"])


@commands.command(
    "guide", rich_help_panel="Understand", epilog="Example: homewatt guide heat-pumps"
)
def guide(
    topic: Annotated[str | None, typer.Argument(help="A topic, or `glossary`.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Read the built-in guide to home energy."""
    from homewatt.app import terminal
    from homewatt.app.connection import connect

    with connect("knowledge") as api:
        result = api.get("/v1/guide")
    wanted = (topic or "").lower().replace(" ", "-")
    topics = [each for each in result["topics"] if wanted in each["id"]]
    if wanted == "glossary":
        meanings = result["glossary"]
        terminal.print_json(meanings) if as_json else terminal.say("\n".join(meanings.values()))
    elif not topics:
        raise NotFound(f"The guide has no topic {topic}. `homewatt guide` lists them.")
    elif as_json:
        terminal.print_json({"date": result["date"], "topics": topics})
    elif not topic:
        rows = ([each["id"], each["sections"][0]["question"]] for each in topics)
        terminal.table(["Topic", "Starts with"], rows)
    else:
        for section in (section for each in topics for section in each["sections"]):
            terminal.say(section["question"], "bold")
            terminal.say(section["text"] + "\n")


@commands.command(
    "incentives", rich_help_panel="Understand", epilog="Example: homewatt incentives heat_pump"
)
def incentives(
    measures: Annotated[list[str] | None, typer.Argument(help="Such as solar or ev.")] = None,
    area: Annotated[str | None, typer.Option(metavar="us|texas|austin")] = None,
    home: HomeOption = "default",
    as_json: JsonOption = False,
) -> None:
    """List rebates and tax credits, and which have ended."""
    from homewatt.app import terminal

    query = {"measures": [name.replace("-", "_") for name in measures or []], "area": area}
    terminal.show_result(call("knowledge", "GET", home, "/incentives", query), as_json)
