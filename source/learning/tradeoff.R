## ---- given symbols
cube <- quote(k^3 / n)
D(cube, "k")

## ---- local_excess
local_excess <- quote(sigma^2 / k + (b * (k / n)^2)^2)

## ---- best_k
D(local_excess, "k")
best_k <- quote((sigma^2 * n^4 / (4 * b^2))^(1 / 5))
