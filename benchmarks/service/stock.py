"""The plain way, served beside Cephalog with the same sign-in: DRF's ModelViewSet."""

from typing import Any

from django.urls import path
from rest_framework import parsers, renderers, serializers, viewsets

from deploy import urls
from diary.models import Day


class DaySerializer(serializers.ModelSerializer):
    class Meta:
        model = Day
        fields = "__all__"


class DayViewSet(viewsets.ModelViewSet):
    schema = None
    serializer_class = DaySerializer
    parser_classes = [parsers.JSONParser]
    renderer_classes = [renderers.JSONRenderer]

    def get_queryset(self) -> Any:
        first = self.request.query_params["first"]
        return Day.objects.filter(patient__user=self.request.user.pk, date__gte=first).order_by(
            "date"
        )


urlpatterns = [
    path("stock/days", DayViewSet.as_view({"get": "list", "post": "create"})),
    *urls.urlpatterns,
]
