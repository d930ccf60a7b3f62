"""`homewatt documents ...`, `homewatt search`, `homewatt guide` and `homewatt incentives`."""

from pathlib import Path
from typing import Annotated

import typer

from homewatt.app import terminal
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json
from homewatt.shared.domain.wording import count
from homewatt.shared.errors import Invalid, NotFound, TooLarge

commands = Commands("Understand")
documents = commands.group("documents", "Add, list and delete a home's documents.", "Set up")

SUFFIXES = (".pdf", ".md", ".markdown", ".txt", ".html", ".htm")

Which = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its id or its name.")]


@documents.derive(
    "add",
    "knowledge.documents.add_document",
    "--replace --title --date --category",
    "lease.pdf ~/manuals",
)
def add_documents(
    call: Call,
    paths: Annotated[list[Path], typer.Argument(help="PDF, Markdown, text or HTML; or folders.")],
) -> None:
    """Add documents, so that questions can be answered from them."""
    files = [pair for path in paths for pair in _files_in(path)]
    added, refused = [], []
    call.api.get(call.home_path)
    for name, path in files:
        try:
            with terminal.working(f"Indexing {name}"):
                added.append(call.send({"file": path, "name": name}))
        except (Invalid, TooLarge) as refusal:
            refused.append({"name": name, **refusal.body()})
            terminal.warn(f"{name}: {call.in_flags(refusal.detail)}")
            continue
        if not call.as_json:
            _show_added(added[-1])
    if call.as_json:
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


def _show_added(document: Json) -> None:

    pages = f"{count(document['pages'], 'page')}, " if document["pages"] else ""
    terminal.say(
        f"{document['name']} is searchable: {pages}{count(document['passages'], 'passage')}."
    )
    terminal.show_notes(document["notes"])


@documents.derive("list", "knowledge.documents.list_documents")
def list_documents(call: Call) -> None:
    """List the documents, and the state of their index."""
    result, columns = call.answer(), ["id", "name", "date", "category", "pages", "status"]
    rows = ([document[column] for column in columns] for document in result["documents"])
    terminal.table([column.capitalize() for column in columns], rows)
    terminal.show_result(result)
    if not result["documents"]:
        terminal.hint("documents add FILE")


@documents.derive("replace", "knowledge.documents.replace_document", example="rates.pdf new.pdf")
def replace_document(call: Call, which: Which, file: Path) -> None:
    """Put a new file in a document's place."""
    with terminal.working(f"Indexing {file.name}"):
        result = call.send({"id": _id_of(call, which), "file": file})
    _show_added(call.end_if_json(result))


@documents.derive("delete", "knowledge.documents.delete_document", example="lease.pdf")
def delete_document(call: Call, which: Which) -> None:
    """Delete a document."""
    call.answer({"id": _id_of(call, which)})
    terminal.say(f"Deleted {which}.")


def _id_of(call: Call, which: str) -> str:
    listed = call.api.get(f"{call.home_path}/documents")["documents"]
    ids = [str(each["id"]) for each in listed if which in (each["id"], each["name"])]
    if not ids:
        raise NotFound(f"No document is called {which}. `homewatt documents list` shows them.")
    if len(ids) > 1:
        raise Invalid(f"Several documents are called {which}. Give one id: {', '.join(ids)}.")
    return ids[0]


@commands.derive(
    "search",
    "knowledge.search.search_documents",
    "QUESTION=q --count,-k=k --category",
    '"who pays for repairs?"',
)
def search(
    call: Call,
    document: Annotated[str | None, typer.Option(help="An id, a name, or `guide`.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Show whole passages.")] = False,
) -> None:
    """Find the passages in your documents that answer a question."""
    if document and document != "guide":
        document = _id_of(call, document)
    result = call.answer({"document": document})
    if not result["passages"]:
        terminal.say(result["summary"])
    for passage in result["passages"]:
        page = passage["page"] and f"page {passage['page']}"
        terminal.say(", ".join(filter(None, [passage["title"], page, passage["date"]])), "bold")
        terminal.say(passage["text" if full else "answer"] + "\n")
    terminal.show_notes(result["notes"])


@commands.derive("guide", "knowledge.guide.read_guide", example="heat-pumps")
def guide(
    call: Call, topic: Annotated[str | None, typer.Argument(help="A topic, or `glossary`.")] = None
) -> None:
    """Read the built-in guide to home energy."""
    result, wanted = call.send(), (topic or "").lower().replace(" ", "-")
    if wanted == "glossary":
        terminal.say("\n".join(call.end_if_json(result["glossary"]).values()))
        return
    if not (topics := [each for each in result["topics"] if wanted in each["id"]]):
        raise NotFound(f"The guide has no topic {topic}. `homewatt guide` lists them.")
    call.end_if_json({"date": result["date"], "topics": topics})
    if not topic:
        rows = ([each["id"], each["sections"][0]["question"]] for each in topics)
        terminal.table(["Topic", "Starts with"], rows)
        return
    for section in (section for each in topics for section in each["sections"]):
        terminal.say(section["question"], "bold")
        terminal.say(section["text"] + "\n")


commands.plain(
    "incentives",
    "List rebates and tax credits, and which have ended.",
    "knowledge.incentives.list_incentives",
    "MEASURES --area",
    "heat_pump",
)
