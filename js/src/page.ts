/** The review page, as a handler to mount in your own app. */

export { type HandleFor, type ReviewPageOptions, reviewPage } from "./page/handler.ts";
