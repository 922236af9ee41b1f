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
  examples:
    - How many whole numbers go into 840 exactly?
    - In how many ways can 180 chairs be set out in equal rows?
    - 2^4 × 3^2 × 7 有几个约数？
    - 有多少个自然数能整除1260？
    - For how many positive n is 600/n an integer?
    - 把96块糖平均分且正好分完，有几种分法？
    - How many different rectangles with whole sides have area 720?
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
  examples:
    - Find the total of all the factors of 240.
    - 能整除180的所有正整数相加得多少？
    - 把能除尽28的数全加起来
    - Does 8128 equal the total of the smaller numbers that go into it?
- name: Product of divisors
  topic: Number Theory
  formula: P = n^{d/2}
  where: n has d positive divisors
  description: Multiplies together all the positive factors of a number.
  also:
    - What results from multiplying every divisor of a number?
    - 所有正约数之积
    - 把一个数的全部因数乘起来
  examples:
    - Multiply all the factors of 48 together.
    - 能整除36的所有正整数相乘得多少？
    - List every number that goes into 100, and take the product of the list.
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
    - least common multiple
  examples:
    - Lighthouses flash every 15 and 40 seconds. How long until they flash together again?
    - Two numbers have gcd 6 and lcm 180, and one is 36. Find the other.
    - Gears with 24 and 36 teeth mesh. After how many turns do the marks line up?
    - 两人跑一圈分别用4分钟和10分钟，多久后同时回到起点？
    - 同时是14和21的倍数的最小的数是多少？
    - Plates come in packs of 12 and cups in packs of 18. What is the least I can buy to have equally many?
    - Two comets return every 30 and 42 years. When are both seen in the same year again?
    - 用长6厘米宽4厘米的砖拼正方形，边长最小是多少？
    - Hot dogs come in tens and buns in eights. What is the fewest of each I can buy to have none left over?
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
    - greatest common divisor
  examples:
    - What is the largest number that divides both 2261 and 1309?
    - Find gcd(8128, 3556) without factoring.
    - 能同时整除391和667的最大整数是多少？
    - 84 roses and 126 lilies go into identical bouquets with none left. What is the most bouquets possible?
    - Reduce 1547/2093 to lowest terms.
    - 长120厘米、宽84厘米的地面铺方砖正好铺满，方砖最大多大？
    - 长252厘米和198厘米的两根绳子剪成一样长的小段不许剩，每段最长多少？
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
  examples:
    - Are there integers x and y with 21x + 35y = 14?
    - What is the smallest positive value of 18m + 48n for integers m and n?
    - 方程 12x + 20y = 6 有没有整数解？
    - Can I measure exactly 4 litres with a 9-litre and a 15-litre bucket?
    - Which totals can be paid with 6s and 15s if change may be given?
    - 用7升和11升的桶能不能恰好量出2升水？
