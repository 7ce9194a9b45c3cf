// Checked by tsc, never run. Each @ts-expect-error fails the check if its line compiles.

import { DID_NOT_RUN, each, evidence, exitCodeFor, once, report, run } from "@megapixel99/didrun";
import type { Predicate } from "@megapixel99/didrun";
import { count, wrote } from "@megapixel99/didrun/evidence";

const fresh = wrote("junit.xml");
const timed: Predicate<number> = {
  name: "timed",
  before: async () => Date.now(),
  check: (result, began) => ({ satisfied: began + result.durationMs > 0 }),
};
const delegating: Predicate = { name: "fresh", before: fresh.before, check: fresh.check };
const options = { evidence: [count(/(\d+)/, { by: "sum" }), evidence.tap({ min: 2 }), timed, delegating] };

const pending = run(["pytest"], { ...options, expectFailure: /Assert/, env: { CI: undefined } });
const result = await pending;
(result.state === DID_NOT_RUN) satisfies boolean;
exitCodeFor(result) satisfies number;
report(pending) satisfies Promise<string>;
exitCodeFor(await each("*.js", ["node"], { ...options, onFile: ({ file }) => file.length })) satisfies number;
(await once(["eslint"], options)).skipped satisfies boolean;

// @ts-expect-error evidence is required
run(["pytest"], {});
// @ts-expect-error the command is a list
run("pytest", options);
// @ts-expect-error a misspelt option
run(["pytest"], { ...options, timout: 5 });
// @ts-expect-error no such stream
evidence.matches("a", "stdin");
// @ts-expect-error the commands of each get no stdin
each("*.js", ["node"], { ...options, input: "" });
