"""What the server's key is for: secrets that the store never holds, or holds only sealed."""

import base64
import hmac

from cryptography.fernet import Fernet, InvalidToken

_ISSUED = "rumpus."


class Keys:
    def __init__(self, key: bytes) -> None:
        self._key = key
        self._seal = Fernet(base64.urlsafe_b64encode(hmac.digest(key, b"seal", "sha256")))

    def seal(self, data: bytes) -> str:
        return self._seal.encrypt(data).decode()

    def unseal(self, sealed: str) -> bytes | None:
        """None if another key sealed it."""
        try:
            return self._seal.decrypt(sealed)
        except InvalidToken:
            return None

    def derive(self, purpose: str) -> str:
        return hmac.digest(self._key, purpose.encode(), "sha256").hex()[:32]

    def issue(self, client_id: str) -> str:
        """A token for the client that brought none. It proves its own origin."""
        # The cookie is set at the handshake, when only this part of the id is known.
        connection = client_id.partition(".")[0]
        return self._signed(_ISSUED + self.derive(f"token/{connection}"))

    def was_issued(self, token: str) -> bool:
        body = token.rpartition(".")[0]
        return body.startswith(_ISSUED) and hmac.compare_digest(
            token.encode(), self._signed(body).encode()
        )

    def _signed(self, body: str) -> str:
        return f"{body}.{self.derive(f'signature/{body}')[:16]}"
