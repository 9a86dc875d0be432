import { createContext, use } from "react";

export const RoomIsShown = createContext(true);

/** A hidden room stays mounted, so whatever listens to the whole page must ask this first. */
export const useRoomIsShown = (): boolean => use(RoomIsShown);
