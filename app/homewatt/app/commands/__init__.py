"""Commands. Each module here offers a Typer named `commands` and imports little at the top."""
