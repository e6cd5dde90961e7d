"""The app's addresses. A view reads the request, calls one piece of logic and shows a page."""
