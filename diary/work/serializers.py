from django.utils.translation import gettext as _
from rest_framework import serializers

from diary.record import fields
from diary.work import push


class PushKeys(fields.Strict):
    p256dh = serializers.RegexField(r"^[\w-]{87}=?$")
    auth = serializers.RegexField(r"^[\w-]{22}(==)?$")


class Subscription(fields.Strict):
    endpoint = serializers.CharField(max_length=2000)
    keys = PushKeys()

    def validate_endpoint(self, endpoint: str) -> str:
        if not push.is_known_service(endpoint):
            raise serializers.ValidationError(_("This is not a known push service."))
        return endpoint
