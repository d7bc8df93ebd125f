"""What the server does for the phone app. The app itself is in diary/static/diary/app."""
