"""How a request comes to have a user: sessions, tokens, and the hooks into django-allauth."""
