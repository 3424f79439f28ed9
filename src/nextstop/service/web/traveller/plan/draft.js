// What the traveller has entered in the plan's form and not yet sent. It outlasts a look at another tab, and a reload.
import { recall, remember } from "../data/memory.js";

export const draft = () => recall("draft") ?? {};
export const keepDraft = (fields) => remember("draft", { ...draft(), ...fields });
export const dropDraft = () => remember("draft", undefined);
export const hasDraft = () => Boolean(recall("draft"));
