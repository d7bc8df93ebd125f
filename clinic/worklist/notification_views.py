"""The page where staff choose to be notified, and see whom red flags reach."""

from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Prefetch
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from clinic.pages.base import page, staff_view
from clinic.worklist import notifying
from diary.models import Membership
from diary.work import push
from diary.work.serializers import Subscription


@staff_view
def notifications(request: HttpRequest, member: Membership) -> HttpResponse:
    clinic = member.clinic
    if request.method == "POST":
        if notifying.send_test(member):
            messages.success(request, "A test is waiting to be sent. The table shows how it goes.")
        else:
            messages.error(request, "There is nowhere to send a test. Turn notifications on first.")
        return redirect("clinic:notifications", clinic.slug)
    sent = Prefetch("user__notifications", clinic.notifications.order_by("pk"), to_attr="latest")
    staff = clinic.memberships.filter(user__is_active=True).select_related("user").order_by("pk")
    return page(
        request,
        member,
        "notifications",
        stamp=_stamp(member),
        staff=staff.annotate(devices=Count("user__push_subscriptions")).prefetch_related(sent),
        zone=ZoneInfo(clinic.timezone),
        sends_email=settings.SENDS_EMAIL,
        push={"key": push.public_key(), "endpoints": push.endpoints(member.user)},
    )


@staff_view
def stamp(request: HttpRequest, member: Membership) -> HttpResponse:
    return HttpResponse(_stamp(member), content_type="text/plain")


@staff_view
@require_POST
def device(request: HttpRequest, member: Membership) -> HttpResponse:
    """Turns push on for the browser with this endpoint and keys, or off if no keys are given."""
    endpoint = request.POST.get("endpoint", "")
    keys = {name: request.POST[name] for name in ("p256dh", "auth") if name in request.POST}
    subscription = Subscription(data={"endpoint": endpoint, "keys": keys})
    if not keys:
        push.unsubscribe(member.user, endpoint)
    elif subscription.is_valid():
        push.subscribe(member.user, **subscription.validated_data)
    else:
        message = "This browser’s push service is not one that Cephalog knows."
        return JsonResponse({"message": message}, status=400)
    return HttpResponse(status=204)


def _stamp(member: Membership) -> str:
    rows = member.clinic.notifications.order_by("pk").values_list("pk", "attempts")
    return " ".join(f"{pk}.{attempts}" for pk, attempts in rows)
