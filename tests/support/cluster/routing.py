"""How the double of the services declares its endpoints and refuses a request."""

import re

ROUTES = []


class RefusedError(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def route(method, pattern):
    def register(handler):
        ROUTES.append((method, re.compile(pattern), handler))
        return handler

    return register
