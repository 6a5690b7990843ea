// After a withdrawal, erases what this browser still keeps for the link.

import { Backup } from "./backup.js";
import { find } from "./dom.js";

(await Backup.open(find("main", HTMLElement).dataset.path ?? "")).forget();
