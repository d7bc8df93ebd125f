from diary.work import outbox


def deliver():
    """The worker's sweeps of the outbox."""
    outbox.send_due_mail()
    outbox.send_due_push()
