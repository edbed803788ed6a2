/* JSON-RPC error codes. Programs should look at error.data.kind, which says more. */
#pragma once

enum rpc_code {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_REFUSED = -32000, /* Every other kind. */
};
