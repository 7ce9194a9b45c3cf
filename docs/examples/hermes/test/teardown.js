print("1..1\nok 1 - opens");
throw new Error("closing failed");
