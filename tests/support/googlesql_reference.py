"""Google's reference evaluator, and its values and Joist's in one form."""

import base64
import datetime
import decimal
import math

from zetasql import types
from zetasql.api import CatalogBuilder
from zetasql.core import ServerError, ZetaSqlLocalService
from zetasql.wasi._pb2.zetasql.local_service.local_service_pb2 import EvaluateQueryResponse

TYPE_NAMES = {
    "BOOL": "BOOLEAN",
    "INT64": "INTEGER",
    "DOUBLE": "FLOAT",
}
EPOCH = datetime.datetime(1970, 1, 1)


class RejectedError(Exception):
    pass


class Reference:
    def __init__(self):
        language = types.LanguageOptions.maximum_features()
        language.product_mode = types.ProductMode.PRODUCT_EXTERNAL
        self.options = types.AnalyzerOptions(language_options=language, default_timezone="UTC")
        functions = types.ZetaSQLBuiltinFunctionOptions(language_options=language)
        catalog = CatalogBuilder("catalog").with_builtin_functions(functions).build()
        self.service = ZetaSqlLocalService.get_instance()
        self.catalog = self.service.register_catalog(simple_catalog=catalog).registered_id

    def run(self, query):
        """Returns the columns, as (name, type), and the rows."""
        request = types.EvaluateQueryRequest(
            sql=query, options=self.options, registered_catalog_id=self.catalog
        )
        try:
            # The package's own wrapper cannot hold a TIMESTAMP, so this takes the reply as it is.
            reply = self.service.wasm_client.call_grpc_func(
                "ZetaSqlLocalService_EvaluateQuery", request.to_proto(), EvaluateQueryResponse
            )
        except ServerError as error:
            raise RejectedError(str(error)) from error
        columns = [(it.name, type_name(it.type.type_kind)) for it in reply.prepared.columns]
        return columns, [[value_of(it) for it in row.cell] for row in reply.content.table_data.row]


def type_name(kind):
    name = types.TypeKind(kind).name.removeprefix("TYPE_")
    return TYPE_NAMES.get(name, name)


def unpack(bits, *widths):
    """The fields of a packed date or time, most significant first."""
    fields = []
    for width in reversed(widths):
        bits, field = divmod(bits, 1 << width)
        fields.insert(0, field)
    return fields


def value_of(cell):
    kind = cell.WhichOneof("value")
    value = kind and getattr(cell, kind)
    match kind:
        case "double_value":
            return "NaN" if math.isnan(value) else value
        case "numeric_value":
            return decimal.Decimal(f"{int.from_bytes(value, 'little', signed=True)}e-9")
        case "date_value":
            return EPOCH + datetime.timedelta(days=value)
        case "timestamp_value":
            return value.ToDatetime()
        case "datetime_value":
            fields = unpack(value.bit_field_datetime_seconds, 14, 4, 5, 5, 6, 6)
            return datetime.datetime(*fields, value.nanos // 1000)
        case "time_value":
            *fields, nanos = unpack(value, 5, 6, 6, 30)
            return datetime.time(*fields, nanos // 1000)
    return value


def value_from_json(value, column_type):
    """A value of Joist's, in the form that `value_of` gives."""
    if value is None or (column_type, value) == ("FLOAT", "NaN"):
        return value
    match column_type:
        case "FLOAT":
            return float(value)
        case "NUMERIC":
            return decimal.Decimal(value)
        case "BYTES":
            return base64.b64decode(value)
        case "DATE" | "DATETIME" | "TIMESTAMP":
            return datetime.datetime.fromisoformat(value.removesuffix(" UTC").removesuffix("Z"))
        case "TIME":
            return datetime.time.fromisoformat(value)
    return value
