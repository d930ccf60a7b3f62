"""The front door: homes, tokens, conversations, MCP and the web page."""
