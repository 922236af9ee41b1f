- name: Number of divisors
  topic: Number Theory
  formula: d = (a + 1)(b + 1)
  where: n = p^a q^b, with a factor for each prime
  description: Counts a number's positive factors from the exponents in its prime factorisation.
  also:
    - How many positive integers divide a number evenly?
    - How many factors, or odd or square divisors, does an integer have?
    - 正约数（因数）的个数
    - 一个数有多少个因数
    - 能整除某数的正整数共有几个
- name: Sum of divisors
  topic: Number Theory
  formula: '\sigma = \frac{p^{a + 1} - 1}{p - 1} \cdot \frac{q^{b + 1} - 1}{q - 1}'
  where: n = p^a q^b, with a factor for each prime
  description: Adds up all the positive factors of a number.
  also:
    - What is the total of every number that divides a given one?
    - perfect and abundant numbers, and the sum of proper divisors
    - 所有正约数之和
    - 把一个数的全部因数加起来
    - 完全数，真因数之和
- name: Product of divisors
  topic: Number Theory
  formula: P = n^{d/2}
  where: n has d positive divisors
  description: Multiplies together all the positive factors of a number.
  also:
    - What results from multiplying every divisor of a number?
    - 所有正约数之积
    - 把一个数的全部因数乘起来
- name: GCD and LCM
  topic: Number Theory
  formula: '\gcd(a, b) \cdot \operatorname{lcm}(a, b) = a b'
  where: a and b are positive integers
  description: Links the greatest common divisor and the least common multiple of two numbers.
  also:
    - when two repeating events next happen together
    - Two bells or lights go off at different intervals. When do they coincide again?
    - The product of two integers and their gcd are known. Find their lcm
    - the smallest number that is a multiple of both
    - 最大公约数与最小公倍数
    - 每隔几天各来一次，下次同时出现是何时
    - 两路公交车再次同时发车
    - 两数之积等于最大公因数乘最小公倍数
- name: Euclidean algorithm
  topic: Number Theory
  formula: '\gcd(a, b) = \gcd(b, a \bmod b)'
  description: Finds the greatest common factor of large numbers by taking remainders again and again.
  also:
    - Compute the gcd, or highest common factor, of two integers
    - the largest square tile, or longest equal piece, that fits two lengths exactly
    - 辗转相除法求最大公约数
    - 两个大数的最大公因数怎么求
    - 裁成同样大的正方形或等长小段且没有剩余，最长是多少
- name: Bézout's identity
  topic: Number Theory
  formula: 'ax + by = \gcd(a, b)'
  where: for some integers x and y
  description: A linear equation has integer solutions just when the gcd of its coefficients divides its constant.
  also:
    - linear Diophantine equation
    - Which amounts are integer combinations of two numbers?
    - Measure an amount of water with two jugs
    - 裴蜀定理：不定方程的整数解
    - 二元一次方程何时有整数解
    - 用两个容器量出一定量的水
- name: Division with remainder
  topic: Number Theory
  formula: a = qb + r
  where: 0 <= r < b
  description: Writes a whole number by its quotient and remainder.
  also:
    - Recover the dividend from the divisor, the quotient and what is left over
    - 带余除法：被除数、除数、商和余数
    - 已知商和余数求被除数
- name: Modular arithmetic
  topic: Number Theory
  formula: 'ab \bmod m = (a \bmod m)(b \bmod m) \bmod m'
  where: the same holds for sums
  description: The remainder of a product or a sum depends only on the remainders of its parts.
  also:
    - Find the residue of a big product or sum modulo a number
    - What day of the week will it be in many days?
    - congruences can be added and multiplied
    - 同余的性质：乘积的余数
    - 几个数的积或和除以某数余几
    - 若干天后是星期几
- name: Modular inverse
  topic: Number Theory
  formula: 'a x \bmod m = 1'
  where: x exists just when gcd(a, m) = 1
  description: The number that undoes multiplication under a modulus, and so solves a linear congruence.
  also:
    - Find the multiplicative inverse modulo a number
    - 模逆元，一次同余方程
    - 求模意义下的倒数
- name: Fermat's little theorem
  topic: Number Theory
  formula: 'a^{p - 1} \bmod p = 1'
  where: p is a prime that does not divide a
  description: Finds the remainder of a large power on division by a prime.
  also:
    - What is left when a number to a huge exponent is divided by a prime, or taken modulo it?
    - a power modulo a prime number
    - 费马小定理：大的幂除以质数的余数
    - 某数的很多次方除以素数余几
    - 幂对质数取模
- name: Euler's totient
  topic: Number Theory
  formula: '\varphi(n) = n\left(1 - \frac{1}{p}\right)\left(1 - \frac{1}{q}\right)'
  where: with a factor for each prime that divides n
  description: Counts the integers up to a number that are relatively prime to it.
  also:
    - how many share no common factor with a number
    - How many smaller positive integers are coprime to a number?
    - How many fractions with a given denominator are irreducible, or in lowest terms?
    - 欧拉函数：互质的数的个数
    - 不超过某数且与它互素的正整数有多少
    - 分母一定的最简真分数有多少个
- name: Euler's theorem
  topic: Number Theory
  formula: 'a^{\varphi(n)} \bmod n = 1'
  where: gcd(a, n) = 1
  description: Reduces a huge exponent under any modulus, as for the last two digits of a power.
  also:
    - What are the final two or three digits of a huge power?
    - 欧拉定理：幂的末两位数字
    - 高次幂除以合数的余数
- name: Units digit of a power
  topic: Number Theory
  formula: 'a^{k + 4} \bmod 10 = a^k \bmod 10'
  where: k >= 1
  description: The last digit of a number's powers repeats in a cycle of four.
  also:
    - Which digit is in the ones place of a number raised to a large exponent?
    - What is the last or final digit of a power?
    - 幂的个位数字
    - 某数的很多次方的末位是几
    - 乘方结果的尾数规律
- name: Wilson's theorem
  topic: Number Theory
  formula: '(p - 1)! \bmod p = p - 1'
  where: p is prime
  description: The remainder of a factorial on division by the prime just above it.
  also:
    - Find a factorial modulo a prime
    - 威尔逊定理：阶乘除以质数的余数
    - 阶乘对素数取模
- name: Chinese remainder theorem
  topic: Number Theory
  formula: 'x = (a n u + b m v) \bmod mn'
  where: x leaves a mod m and b mod n; nu is 1 mod m, and mv is 1 mod n
  description: Finds a number from the remainders that it leaves under several coprime divisors.
  also:
    - a system of simultaneous congruences
    - Find the smallest integer that leaves given remainders when divided by several numbers
    - Counted in rows of three, five or seven, some are always left over. How many are there?
    - 中国剩余定理：除以几个数各余几
    - 韩信点兵：几个几个地数都有剩余，最少有多少
    - 同余方程组；每排几人都多出几人，求总人数
- name: Legendre's formula
  topic: Number Theory
  formula: 'v = \sum_{k=1}^{n} \left\lfloor \frac{n}{p^k} \right\rfloor'
  where: p^v is the highest power of the prime p in n!
  description: Counts how many times a prime divides a factorial.
  also:
    - trailing zeros at the end of a factorial
    - In how many zeros does a factorial end, or what power of two divides it?
    - the exponent of a prime in n factorial, or the largest power that divides it
    - 阶乘末尾有多少个零
    - 阶乘中含有多少个某质因数
    - 从一连乘到某数，积的末尾有几个0
- name: Divisibility by 9 and 3
  topic: Number Theory
  formula: 'n \bmod 9 = s \bmod 9'
  where: s is the sum of the digits of n
  description: A number leaves the same remainder under nine or three as its digit sum does.
  also:
    - Which missing digit makes the number a multiple of nine or three?
    - casting out nines, and the digital root
    - 能被3或9整除的数：各位数字之和
    - 填一个数字使它是九或三的倍数
    - 判断一个多位数是不是3或9的倍数
- name: Divisibility by 11
  topic: Number Theory
  formula: 'n \bmod 11 = s \bmod 11'
  where: s adds and subtracts the digits in turn, from the right
  description: A number is a multiple of eleven when its alternating digit sum is.
  also:
    - Which missing digit makes the number divisible by eleven?
    - 能被11整除的数的特征
    - 奇数位与偶数位数字之差是十一的倍数
- name: Place value in a base
  topic: Number Theory
  formula: n = d_2 b^2 + d_1 b + d_0
  where: the digits d are below the base b
  description: Converts a numeral between base ten and another base, such as binary or octal.
  also:
    - Write a binary, ternary or hexadecimal number in decimal
    - Express a base ten number in base two, five, seven or eight
    - 进制转换：二进制、八进制与十进制
    - 把一个数化成另一种进制
    - 十进制数转换为二进制或十六进制
- name: Number of digits
  topic: Number Theory
  formula: 'd = \lfloor \log_{10} n \rfloor + 1'
  description: How many digits a large whole number has when it is written out.
  also:
    - How long is the decimal expansion of a large power?
    - 一个数是几位数
    - 一个很大的幂写出来有多少位
- name: Counting multiples
  topic: Number Theory
  formula: 'N = \left\lfloor \frac{b}{k} \right\rfloor - \left\lfloor \frac{a - 1}{k} \right\rfloor'
  where: multiples of k from a to b, inclusive
  description: Counts the integers in a range that are divisible by a given number.
  also:
    - How many numbers between two bounds are multiples of a number?
    - How many three-digit integers are divisible by a number?
    - 某范围内倍数的个数
    - 从一到一千有多少个数能被某数整除
    - 三位数中某数的倍数共有多少个
- name: Frobenius number
  topic: Number Theory
  formula: N = ab - a - b
  where: gcd(a, b) = 1
  description: The largest amount that can't be paid with coins or stamps of two values.
  also:
    - Chicken McNugget theorem
    - Packs come in two sizes. What is the greatest quantity that cannot be bought exactly?
    - 两种面值不能凑出的最大金额
    - 只有两种包装，买不到的最大数量
- name: Pythagorean triples
  topic: Number Theory
  formula: (m^2 - n^2)^2 + (2mn)^2 = (m^2 + n^2)^2
  description: Generates right triangles whose three sides are all whole numbers.
  also:
    - Find integers whose squares add up to a square
    - 勾股数
    - 三边都是整数的直角三角形
