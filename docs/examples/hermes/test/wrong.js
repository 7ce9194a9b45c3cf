print("1..1\nnot ok 1 - TypeError in the set-up");
