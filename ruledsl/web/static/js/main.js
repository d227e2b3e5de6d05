// The sandbox's page. It draws what the server says and sends back what people do: no rule is applied here.

import "./files.js";
import "./help.js";
import "./hosting.js";
import "./jobs.js";
import "./records.js";
import "./saving.js";
import "./starting.js";
import "./table.js";
import "./training.js";
import { poll } from "./server.js";

poll();
