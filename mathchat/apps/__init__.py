"""One problem at a time: the Python API, the MCP server, and what the terminal and page share."""
