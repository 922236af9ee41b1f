"""The web page: the Runs tab, and the server that joins it to the solving tabs."""
