const HOST_PREFIX = "game_host_";

export const hostName = (code) => HOST_PREFIX + code;
export const isHost = (name) => String(name).startsWith(HOST_PREFIX);
