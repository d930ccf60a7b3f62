"""Reading questions for knowledge: concepts, documents, tips, rebates and the weather."""

from homewatt.router.understanding.lookups.reader import READER, from_documents

__all__ = ["READER", "from_documents"]
