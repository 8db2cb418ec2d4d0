"""Bundles: named arrays that compiled code takes as one pointer.

numba unpacks every array of a tuple at each call from Python, and counts references to all of them
at each call within. For a dozen arrays that costs more than most of the functions here.
"""

from typing import Any, dataclass_transform
from zlib import crc32

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

# A member is described by its address, then by its shape and its strides.
_WORDS = 7


@dataclass_transform(kw_only_default=True)
class Bundle:
    """A subclass annotates its members: arrays of up to three dimensions, records, bundles, ints.

    Python may replace a member with another of its type. Compiled code cannot, and only borrows
    the members, so it must not return one, or a view of one.
    """

    def __init__(self, **members: Any) -> None:
        typed = tuple((name, numba.typeof(member)) for name, member in members.items())
        table = np.zeros((len(members), _WORDS), np.intp)
        vars(self).update(
            _numba_type_=_BundleType(type(self).__name__, typed),
            _table=table,
            _address=table.ctypes.data,
        )
        for name, member in members.items():
            setattr(self, name, member)

    def __setattr__(self, name: str, member: Any) -> None:
        own = vars(self)
        if isinstance(member, int):
            words = [member]
        elif isinstance(member, Bundle):
            words = [vars(member)["_address"]]
        elif isinstance(member, np.void):
            words = [np.frombuffer(member.data, np.uint8).ctypes.data]
        else:
            words = [member.ctypes.data, *member.shape, *member.strides]
        own["_table"][list(own["_numba_type_"].members).index(name), : len(words)] = words
        own[name] = member

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy must not keep the addresses."""
        members = {name: getattr(self, name) for name in vars(self)["_numba_type_"].members}
        return _bundle, (type(self), members)


def _bundle(kind: type[Bundle], members: dict[str, Any]) -> Bundle:
    return kind(**members)


class _BundleType(types.Type):
    def __init__(self, name: str, members: tuple[tuple[str, types.Type], ...]) -> None:
        self.members = dict(members)
        super().__init__(f"{name}({', '.join(f'{key}: {kind}' for key, kind in members)})")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        """Symbols would otherwise spell out every member."""
        return f"Bundle{crc32(self.name.encode())}", ()


register_model(_BundleType)(models.OpaqueModel)


@unbox(_BundleType)  # type: ignore[untyped-decorator]
def _unbox(_: _BundleType, bundle: Any, call: Any) -> Any:
    address = call.pyapi.object_getattr_string(bundle, "_address")
    pointer = call.pyapi.long_as_voidptr(address)
    call.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Members(AttributeTemplate):
    key = _BundleType

    def generic_resolve(self, bundle: _BundleType, name: str) -> types.Type | None:  # type: ignore[override]
        return bundle.members.get(name)


@lower_getattr_generic(_BundleType)  # type: ignore[untyped-decorator]
def _member(context: Any, builder: Any, bundle: _BundleType, pointer: Any, name: str) -> Any:
    kind, first = bundle.members[name], list(bundle.members).index(name) * _WORDS
    table = builder.bitcast(pointer, cgutils.intp_t.as_pointer())

    def word(place: int) -> Any:
        value = builder.load(cgutils.gep_inbounds(builder, table, first + place))
        # No compiled code writes the table, so a loop need read it only once.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if isinstance(kind, (types.Integer, types.Boolean)):
        return context.cast(builder, word(0), types.intp, kind)
    if not isinstance(kind, types.Array):
        return builder.inttoptr(word(0), context.get_value_type(kind))
    array = context.make_array(kind)(context, builder)
    sizes = [word(place) for place in range(1, 1 + 2 * kind.ndim)]
    context.populate_array(
        array,
        data=builder.inttoptr(word(0), array.data.type),
        shape=sizes[: kind.ndim],
        strides=sizes[kind.ndim :],
        itemsize=context.get_abi_sizeof(context.get_data_type(kind.dtype)),
        meminfo=None,
    )
    return array._getvalue()
