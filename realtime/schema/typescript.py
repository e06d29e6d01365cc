"""Types for socket.io-client: `Socket<ServerToClientEvents, ClientToServerEvents>`."""

import json

from realtime.schema.json_schema import Schema

_SIMPLE = {"integer": "number"}
_ANY_ANSWER = "Record<string, unknown>"


def type_of(schema: Schema) -> str:
    kind = schema.get("type", "unknown")
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "enum" in schema:
        return " | ".join(json.dumps(option, ensure_ascii=False) for option in schema["enum"])
    if "anyOf" in schema:
        return " | ".join(dict.fromkeys(map(type_of, schema["anyOf"])))
    if "prefixItems" in schema:
        return f"[{', '.join(map(type_of, schema['prefixItems']))}]"
    if "items" in schema:
        item = type_of(schema["items"])
        return f"({item})[]" if " | " in item else f"{item}[]"
    if "additionalProperties" in schema:
        return f"Record<string, {type_of(schema['additionalProperties'])}>"
    return "ArrayBuffer" if schema.get("format") == "binary" else str(_SIMPLE.get(kind, kind))


def key_of(name: str, *, required: bool = True) -> str:
    return (name if name.isidentifier() else json.dumps(name)) + ("" if required else "?")


def _parameters(event: Schema) -> list[str]:
    return [
        f"arg{place}{'' if place < event['minItems'] else '?'}: {type_of(argument)}"
        for place, argument in enumerate(event.get("prefixItems", ()))
    ]


def _interface(name: str, lines: list[str]) -> str:
    return "\n".join([f"export interface {name} {{", *(f"  {line}" for line in lines), "}"])


def as_typescript(schema: Schema) -> str:
    blocks = [
        _interface(
            name,
            [
                f"{key_of(key, required=key in record['required'])}: {type_of(field)};"
                for key, field in record["properties"].items()
            ],
        )
        for name, record in schema["$defs"].items()
    ]
    requests = []
    for name, event in schema["properties"]["clientToServer"]["properties"].items():
        answer = type_of(event["x-answer"]) if "x-answer" in event else _ANY_ANSWER
        ack = f"ack?: (answer: {answer} | {{ error: string }}) => void"
        if "description" in event:
            requests.append(f"/** {event['description'].replace('*/', '* /')} */")
        requests.append(f"{key_of(name)}: ({', '.join([*_parameters(event), ack])}) => void;")
    events = [
        f"{key_of(name)}: ({', '.join(_parameters(event))}) => void;"
        for name, event in schema["properties"]["serverToClient"]["properties"].items()
    ]
    blocks += (
        _interface("ClientToServerEvents", requests),
        _interface("ServerToClientEvents", events),
    )
    return "\n\n".join(blocks)
