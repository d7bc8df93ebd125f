from clinic.treatments.rules import toxin


def inject(staff, patient, date, stored="new", **fields):
    units = {muscle: standard for muscle, (standard, _) in toxin.PREEMPT.items()}
    path = f"/clinic/{patient.clinic.slug}/patients/{patient.pk}/injections/{stored}"
    return staff.post(path, units | {"date": date, **fields})
