"""The tools that a model can call: recall's, and those of MCP servers."""
