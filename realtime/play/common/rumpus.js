// All that a game's page needs, in one import.

export { clockText, countdown, deadlineIn } from "./countdown.js";
export { create, h, render } from "./dom.js";
export { form, messageForm } from "./forms.js";
export { openGame } from "./game.js";
export { ARROWS, clamp } from "./geometry.js";
export { hero } from "./hero.js";
export {
  addBot,
  botButton,
  forgetInvitation,
  invitation,
  invitationBox,
  invitationLink,
} from "./invitations.js";
export { nameField, playerName } from "./names.js";
export { banner, toast } from "./notices.js";
