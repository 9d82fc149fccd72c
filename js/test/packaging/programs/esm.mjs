import * as stillso from "stillso";
import { job } from "./job.mjs";

console.log(await job(stillso, () => process.argv[2]));
