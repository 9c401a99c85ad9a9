"""Writing graphs as ONNX files. Importing the `onnx` package takes half a second."""

from onnx import GraphProto, OperatorSetIdProto, TensorProto, helper, numpy_helper

from algorithms.networks.backbone_graph import Network
from algorithms.pipeline import Array

_OPSET, _IR_VERSION = 17, 9


def network_file(network: Network, *, weights: bool = True) -> bytes:
    """Without `weights` it only declares them, and they are handed to the runtime beside it."""
    nodes = [
        helper.make_node(node.operator, node.inputs, [node.output], None, None, **node.attributes)  # type: ignore[arg-type]
        for node in network.nodes
    ]
    write = numpy_helper.from_array if weights else _declared
    constants = [write(values, name) for name, values in network.constants.items()]
    pictures = helper.make_tensor_value_info("pictures", TensorProto.FLOAT, ["n", "h", "w", 3])
    kept = [helper.make_tensor_value_info(x, TensorProto.FLOAT, None) for x in network.outputs]
    return model_file(helper.make_graph(nodes, network.title, [pictures], kept, constants))


def model_file(body: GraphProto, *further: OperatorSetIdProto) -> bytes:
    opsets = [helper.make_opsetid("", _OPSET), *further]
    return helper.make_model(body, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()


def _declared(values: Array, name: str) -> TensorProto:
    kind = helper.np_dtype_to_tensor_dtype(values.dtype)
    tensor = TensorProto(name=name, dims=values.shape, data_type=kind)
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="memory")
    return tensor
