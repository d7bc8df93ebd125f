"""A package, so that Playwright's event loop ends before any test that uses the database."""
