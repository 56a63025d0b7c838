"""The bridge page: a FastAPI application, and the plain HTML and JavaScript that it serves."""
