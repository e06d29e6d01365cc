"""What a player can do in a turn."""

from attrs import define

from games.darsia import board, views
from games.darsia.course import Course
from games.darsia.messages import (
    AtCharacter,
    AtChest,
    Casting,
    OpenChest,
    Skill,
    ToLocation,
    WithSkill,
)
from games.darsia.pieces import AUGMENTED_FACTOR, HAND_SIZE, SKILLS, SPIN_FACTOR, Character
from realtime import Context, Refused, on

OUT_OF_RANGE = "Out of range"


@define
class Arena(Course):
    def actor(self, ctx: Context) -> Character:
        return self.characters[self.require_turn(ctx)]

    def accept(self, actor: Character) -> None:
        """Any accepted action shows that the player is there, and lets an offer lapse."""
        actor.idle_turns = 0
        self.allowance.offer = None

    @on("try_pass")
    def pass_turn(self, ctx: Context) -> None:
        """End your turn."""
        self.accept(self.actor(ctx))
        self.end_turn(ctx, "pass")

    @on("try_move")
    def move(self, ctx: Context, request: ToLocation) -> None:
        """Walk to a cell of `inTurnMovementRange`, once a turn."""
        mover, target = self.actor(ctx), request.target_location.cell
        if not self.allowance.can_move:
            raise Refused("Already moved")
        path = self.paths(mover).get(target)
        if path is None or target == mover.cell:
            raise Refused(OUT_OF_RANGE)
        self.accept(mover)
        self.allowance.can_move = False
        mover.cell, mover.front = target, board.direction(path[-2], target)
        ctx.send(
            "move",
            {
                "characterId": mover.id,
                "path": views.points(path),
                "availableAttackRange": views.ATTACK_RANGES[mover.weapon],
            },
        )

    @on("try_attack")
    def attack(self, ctx: Context, request: AtCharacter) -> None:
        """Strike a character within the weapon's reach, once a turn."""
        attacker = self.actor(ctx)
        if not self.allowance.can_attack:
            raise Refused("Already attacked")
        target = next((who for who in self.living() if who.id == request.target_id), None)
        if target is None:
            raise Refused("No such character")
        if board.offset(attacker.cell, target.cell) not in attacker.bonus.reach:
            raise Refused(OUT_OF_RANGE)
        self.accept(attacker)
        self.allowance.can_attack = False
        attacker.front = board.direction(attacker.cell, target.cell)
        factor = AUGMENTED_FACTOR if attacker.use_effect("augmentedAttack") else 1
        self.strike(ctx, attacker, target, factor)
        self.end_if_decided(ctx)

    def strike(self, ctx: Context, attacker: Character, target: Character, factor: float) -> None:
        hit, damage = attacker.strike(target, factor, ctx.chance)
        ctx.send(
            "attack",
            {"aggressorId": attacker.id, "targetId": target.id, "type": hit, "damage": damage},
        )
        if target.health <= 0:
            self.kill(ctx, target, attacker.id)

    @on("try_open_chest")
    def open_chest(self, ctx: Context, request: AtChest) -> None:
        """Take the skill from an unlocked chest on a neighbouring cell."""
        opener, cell = self.actor(ctx), request.chest_location.cell
        chest = next((chest for chest in self.chests if chest.cell == cell), None)
        if chest is None:
            raise Refused("No such chest")
        if cell not in board.neighbours(opener.cell):
            raise Refused(OUT_OF_RANGE)
        if chest.turns_to_open:
            raise Refused("The chest is still locked")
        if len(opener.hand) >= HAND_SIZE:
            raise Refused("Your hand is full")
        self.accept(opener)
        skill = chest.skill or ctx.chance.choice(SKILLS)
        opener.hand.append(skill)
        self.chests.remove(chest)
        self.allowance.cleared.append(cell)
        opening: OpenChest = {"receiverId": opener.id, "chest": views.chest(chest)}
        ctx.send("open_chest", opening)
        ctx.send("private_open_chest", {**opening, "skillName": skill}, to=ctx.client.id)

    # --- Skills ---

    @on("try_use_skill")
    def use_skill(self, ctx: Context, request: WithSkill) -> None:
        """Cast `dodge` or `augmentedAttack`, or ask for the range of `dash` or `spinAttack`."""
        caster, skill = self.actor(ctx), request.skill_name
        if not self.allowance.can_use_skill:
            raise Refused("Already used a skill")
        if skill not in caster.hand:
            raise Refused("You do not have that skill")
        if skill in caster.effects:
            raise Refused("That skill is already active")
        self.accept(caster)
        if skill == "dash":
            self.allowance.offer = skill
            cells = board.dash_range(caster.cell, self.occupied())
            ctx.send("use_dash_info", {"dashRange": views.points(cells)}, to=ctx.client.id)
        elif skill == "spinAttack":
            self.allowance.offer = skill
            cells = board.spin_range(caster.cell)
            ctx.send("use_spin_attack_info", {"spinRange": views.points(cells)}, to=ctx.client.id)
        else:
            caster.effects.append(skill)
            self.cast(ctx, caster, skill, {})

    @on("confirm_use_dash")
    def dash(self, ctx: Context, request: ToLocation) -> None:
        """Dash to a cell of the offered `dashRange`."""
        caster, target = self.offered(ctx, "dash"), request.target_location.cell
        # Nothing frees or fills a cell while an offer stands, so this is the range that was sent.
        if target not in board.dash_range(caster.cell, self.occupied()):
            raise Refused(OUT_OF_RANGE)
        self.allowance.can_move = False
        caster.cell, caster.front = target, board.direction(caster.cell, target)
        self.cast(ctx, caster, "dash", {"targetLocation": views.point(target)})

    @on("confirm_use_spin_attack")
    def spin(self, ctx: Context) -> None:
        """Strike everyone in the offered `spinRange`."""
        caster = self.offered(ctx, "spinAttack")
        self.cast(ctx, caster, "spinAttack", {})
        cells = board.spin_range(caster.cell)
        for target in self.living():
            if target.cell in cells:
                self.strike(ctx, caster, target, SPIN_FACTOR)
        self.end_if_decided(ctx)

    def offered(self, ctx: Context, skill: Skill) -> Character:
        caster = self.actor(ctx)
        if self.allowance.offer != skill:
            raise Refused("Nothing to confirm")
        return caster

    def cast(self, ctx: Context, caster: Character, skill: Skill, casting: Casting) -> None:
        caster.spend(skill)
        self.allowance.can_use_skill, self.allowance.offer = False, None
        ctx.send("use_skill", {"casterId": caster.id, "skillName": skill, "skill": casting})
