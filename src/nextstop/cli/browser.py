"""Opening a page for the user."""

import os
import sys
import webbrowser
from threading import Thread


def open_page(address: str) -> None:
    """Not without a screen, where `webbrowser` would hand the terminal to a text browser, which cannot show a map."""
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()  # some browsers return only when closed
