"""What chat asks of analysis."""

from homewatt.shared.contracts.query import Query

AnalysisRequest = Query
