print("1..3");
print("ok 1 - adds");
print("engine: " + (typeof HermesInternal === "object" ? "Hermes" : "other"));
print("not ok 2 - refunds # TODO");
print("ok 3 - syncs # SKIP needs a network");
