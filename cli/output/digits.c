#include "cli/output/digits.h"

/* Each spells that many numbers, with the prefix in front. */
/* clang-format off */
#define X10(p) p "0" p "1" p "2" p "3" p "4" p "5" p "6" p "7" p "8" p "9"
#define X100(p) X10(p "0") X10(p "1") X10(p "2") X10(p "3") X10(p "4") \
		X10(p "5") X10(p "6") X10(p "7") X10(p "8") X10(p "9")
#define X1000(p) X100(p "0") X100(p "1") X100(p "2") X100(p "3") X100(p "4") \
		 X100(p "5") X100(p "6") X100(p "7") X100(p "8") X100(p "9")

const char four_digits[] = X1000("0") X1000("1") X1000("2") X1000("3") X1000("4")
			   X1000("5") X1000("6") X1000("7") X1000("8") X1000("9");
/* clang-format on */
