"""The lobby's record of accounts. It sees only hashes: of passwords, cookies and addresses."""

from attrs import Factory, define, frozen

from games.fey.settings import DAY, Ctx
from realtime import Game, Refused, Table, receive, timer

TOO_MANY_ATTEMPTS = "Too many attempts. Try again later."
LOGINS_PER_ACCOUNT = 20


@define
class Account:
    name: str
    password_hash: str
    #: When each login ends, by its cookie's fingerprint. The oldest comes first.
    logins: dict[str, float] = Factory(dict)


@frozen
class Attempt:
    name: str
    #: None for the server's own machine, which has no limit.
    address: str | None

    @property
    def key(self) -> str:
        return self.name.lower()


@frozen
class BeginSignUp(Attempt):
    pass


@frozen
class SignUp(Attempt):
    password_hash: str
    cookie: str


@frozen
class BeginLogIn(Attempt):
    pass


@frozen
class LogIn(Attempt):
    cookie: str


@frozen
class Exists:
    key: str


@frozen
class WhoIs:
    key: str
    cookie: str


@frozen
class LogOut(WhoIs):
    pass


@define
class Accounts(Game):
    """An attempt is counted before its password is hashed, so a burst cannot outrun the limit."""

    #: By name in lower case.
    accounts: Table[Account] = Factory(Table)
    attempts: Table[int] = Factory(Table)

    @receive
    def begin_sign_up(self, ctx: Ctx, attempt: BeginSignUp) -> None:
        self._require_vacancy(ctx, attempt)
        if attempt.address is not None:
            self._count(ctx, {f"sign-up {attempt.address}": ctx.settings.signups_per_address})

    @receive
    def sign_up(self, ctx: Ctx, attempt: SignUp) -> None:
        self._require_vacancy(ctx, attempt)
        self.accounts[attempt.key] = Account(attempt.name, attempt.password_hash)
        self._add_login(ctx, attempt.key, attempt.cookie)

    def _require_vacancy(self, ctx: Ctx, attempt: Attempt) -> None:
        if attempt.key in self.accounts:
            raise Refused("That name is taken.")
        if len(self.accounts) >= ctx.settings.max_accounts:
            raise Refused("This server takes no more accounts.")

    @receive
    def exists(self, ctx: Ctx, account: Exists) -> dict[str, bool]:
        ctx.unchanged()
        return {"exists": account.key in self.accounts}

    @receive
    def begin_log_in(self, ctx: Ctx, attempt: BeginLogIn) -> dict[str, str | None]:
        self._count(ctx, self._login_limits(ctx, attempt))
        account = self.accounts.read.get(attempt.key)
        return {"hash": account.password_hash if account else None}

    @receive
    def log_in(self, ctx: Ctx, attempt: LogIn) -> None:
        for counter in self._login_limits(ctx, attempt):
            if self.attempts.read.get(counter):
                self.attempts[counter] -= 1
        self._add_login(ctx, attempt.key, attempt.cookie)

    def _login_limits(self, ctx: Ctx, attempt: Attempt) -> dict[str, int]:
        limits = {}
        if attempt.key in self.accounts:
            limits[f"account {attempt.key}"] = ctx.settings.failed_logins_per_account
        if attempt.address is not None:
            limits[f"address {attempt.address}"] = ctx.settings.failed_logins_per_address
        return limits

    def _count(self, ctx: Ctx, limits: dict[str, int]) -> None:
        if any(self.attempts.read.get(counter, 0) >= most for counter, most in limits.items()):
            raise Refused(TOO_MANY_ATTEMPTS)
        for counter in limits:
            if counter not in self.attempts:
                ctx.start_timer("attempts", ctx.settings.attempt_minutes * 60, counter)
            self.attempts[counter] = self.attempts.get(counter, 0) + 1

    @timer("attempts", world=True)
    def forget_attempts(self, ctx: Ctx, counter: str) -> None:
        del self.attempts[counter]

    def _add_login(self, ctx: Ctx, key: str, cookie: str) -> None:
        logins = self.accounts[key].logins
        logins[cookie] = ctx.now + ctx.settings.login_days * DAY
        if len(logins) > LOGINS_PER_ACCOUNT:
            del logins[next(iter(logins))]

    @receive
    def who_is(self, ctx: Ctx, login: WhoIs) -> dict[str, str | None]:
        ctx.unchanged()
        account = self.accounts.read.get(login.key)
        if account is None or account.logins.get(login.cookie, 0) <= ctx.now:
            return {"name": None}
        return {"name": account.name}

    @receive
    def log_out(self, ctx: Ctx, login: LogOut) -> None:
        account = self.accounts.get(login.key)
        if account is None or account.logins.pop(login.cookie, None) is None:
            ctx.unchanged()
