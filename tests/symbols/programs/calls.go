// main calls cold, into which two functions are inlined.
package main

var sink uint64

func inner(x uint64) uint64 {
	sink *= 3
	return (x ^ x>>7) * 6364136223846793005
}

func middle(x uint64) uint64 {
	sink ^= x
	return inner(x+sink) + 1
}

//go:noinline
func cold(rounds int) (x uint64) {
	for i := 0; i < rounds; i++ {
		x = middle(x)
	}
	return
}

func main() {
	println(cold(1000))
}
