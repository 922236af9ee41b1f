- name: Percent of a quantity
  topic: Prealgebra
  formula: 'p = \frac{r}{100} w'
  where: p is r percent of the whole w
  description: Finds a part from a percentage, or what percentage one amount is of another.
  also:
    - a tip, tax or share worked out as a percent of the total
    - What percent of the students passed?
    - How much is the sales tax on a purchase?
    - a commission, a gratuity or a discount as a percentage of the bill
    - 百分数：求一个数的百分之几
    - 一部分占总数的百分之几
    - 出勤率、合格率、税款与折扣
  examples:
    - What is 35% of 260?
    - 18 of 45 pupils walk to school. What percentage is that?
    - 24 is 15% of what number?
    - 全校800人，45%是女生，女生有多少人？
    - 50道题做对42道，正确率是多少？
    - A $480 laptop is taxed at 8%. How much is the tax?
    - A seller earns 4% commission on $9000. How much is that?
    - 一本书300页，已经看了40%，看了多少页？
    - An agent keeps 6% of a $250,000 sale. What does she get?
- name: Percent change
  topic: Prealgebra
  formula: 'r = \frac{b - a}{a} \cdot 100'
  where: the amount goes from a to b
  description: Measures an increase or a decrease relative to the starting amount.
  also:
    - by what percent a price or a population rose or fell
    - The price went up or down from last year; what is the percentage?
    - profit, loss, markup or growth as a percentage
    - 增长率：增加或减少了百分之几
    - 比原来涨了或降了百分之多少
    - 今年比去年增产或减少百分之几，利润率
  examples:
    - Rent went from $900 to $1035. By what percent did it rise?
    - A share fell from 50 to 41. What was the relative drop?
    - 体重从75千克降到69千克，下降的幅度是百分之几？
    - 票价由40元调到46元，涨幅是多少？
    - A trader buys at $40 and sells at $52. What is the gain relative to the cost?
    - The town shrank from 8000 people to 7400. What share did it lose?
    - 销量从250台变成320台，提高了几成？
    - Attendance grew from 1200 to 1500. Express the gain relative to the start.
- name: Successive percent changes
  topic: Prealgebra
  formula: 'b = a \left(1 + \frac{p}{100}\right)\left(1 + \frac{q}{100}\right)'
  where: changes of p and then q percent; a discount is negative
  description: Discounts and markups that follow one another multiply instead of adding.
  also:
    - a sale price after one discount and then another
    - An item is reduced by some percent, then by a further percent. What does it cost?
    - A price rises by a percent and then falls by a percent. What is the net change?
    - 连续涨价、降价或打折后的价格
    - 先提价百分之几再打折，现价是多少
    - 先涨后降，折上折
  examples:
    - A stock gains 30% and then loses 30%. Where does it end up overall?
    - Is 25% off followed by 15% off the same as 40% off?
    - 商品先打八折，再打九折，相当于打几折？
    - 先涨价10%再降价10%，比原价高还是低？
    - Wages rise 5% this year and 8% next year. What is the total rise?
    - 连续两次降价20%，一共降了多少？
    - 工资先加了20%，后来又减了15%，现在是原来的多少？
- name: Proportion
  topic: Prealgebra
  formula: a d = b c
  where: a/b = c/d
  description: When two ratios are equal, their cross products are equal.
  also:
    - scaling a recipe, a map or a model in the same ratio
    - If so many items cost so much, what do more of them cost?
    - Find the missing term of two equal ratios
    - unit rates, currency exchange and the scale of a drawing
    - 比例：内项之积等于外项之积，比例尺
    - 照这样计算，按同样的比例需要多少
    - 图上距离与实际距离，解比例
  examples:
    - If 6 apples cost $4.50, what do 14 cost?
    - A recipe for 4 uses 300 g of flour. How much is needed for 10?
    - Solve x/15 = 8/20.
    - 3千克大米18元，买7千克要多少钱？
    - 地图上1厘米代表5千米，8厘米代表多远？
    - A printer does 45 pages in 3 minutes. How many in 11 minutes at that rate?
    - If 5 euros buy 6 dollars, what do 80 euros buy?
    - 4人份的菜要放6克盐，10人份要放多少？
    - A car uses 9 litres for 120 km. How much for 400 km?
- name: Sharing in a ratio
  topic: Prealgebra
  formula: 's = \frac{a}{a + b} T'
  where: 's is the first share of T in the ratio a : b'
  description: Splits a total into parts that stand in a given ratio.
  also:
    - dividing money between people in a ratio
    - The ratio of boys to girls and the total are known. How many of each?
    - Partners split a profit, or concrete is mixed, in the ratio of two to three
    - 按比例分配
    - 把总量按几比几分开，每份各是多少
    - 按比分红，按配比求各种原料的用量
  examples:
    - Split $540 among three people as 2:3:4.
    - A triangle's angles are in the ratio 1:3:5. Find the largest.
    - 甲、乙按 4∶7 分330元奖金，各得多少？
    - A drink is 1 part syrup to 6 parts water. How much syrup is in 2.8 litres?
    - Two partners put in $3000 and $5000. How should they split $2400 of profit?
    - 水泥、沙、石子按2∶3∶5配成40吨，各要几吨？
    - Paint is 2 parts blue to 5 parts white. How much blue is in 21 litres?
- name: Adding fractions
  topic: Prealgebra
  formula: '\frac{a}{b} + \frac{c}{d} = \frac{ad + bc}{bd}'
  description: Fractions with unlike denominators are added over a common denominator.
  also:
    - Add or subtract fractions with different bottoms
    - the sum of a third and a quarter
    - 异分母分数相加，通分
    - 分母不同的分数怎样加减
    - 几分之几加几分之几
  examples:
    - Compute 3/8 + 5/12.
    - I ate 1/4 of a cake and you ate 2/5. How much is gone?
    - 计算 5/6 - 2/9
    - 上午修了全长的1/3，下午修了2/7，一共修了几分之几？
    - What is $\frac{2}{3} + \frac{1}{7} - \frac{1}{2}$?
- name: Dividing fractions
  topic: Prealgebra
  formula: '\frac{a}{b} \div \frac{c}{d} = \frac{ad}{bc}'
  description: To divide by a fraction, multiply by its reciprocal.
  also:
    - How many fractional portions fit in an amount?
    - How many pieces of three quarters of a metre can be cut from a rope?
    - 分数除法：乘以倒数
    - 一个分数除以另一个分数
    - 除以几分之几
  examples:
    - Compute 5/6 ÷ 2/9.
    - How many 2/3-cup servings are in 8 cups?
    - 计算 7/10 ÷ 3/5
    - 6升果汁每瓶装3/4升，能装几瓶？
    - Evaluate $\frac{3/4}{9/10}$.
    - Each bow takes 2/5 of a yard. How many can be made from 6 yards?
    - A ribbon 9/2 m long is cut into bits of 3/8 m. How many bits?
- name: Repeating decimal
  topic: Prealgebra
  formula: 'x = \frac{b}{10^k - 1}'
  where: the block b of k digits repeats from the decimal point on
  description: Turns a decimal whose digits recur for ever into a fraction.
  also:
    - Write a recurring decimal as a common fraction in lowest terms
    - Express a decimal with an endlessly repeated block as a ratio of integers
    - 循环小数化分数
    - 无限循环的小数怎样写成分数
    - 带循环节的小数表示为两个整数之比
  examples:
    - Write 0.4\overline{18} as a fraction.
    - Which fraction equals 1.636363...?
    - 把 0.135135135… 写成分数
    - Convert $2.\overline{3}$ to a ratio of whole numbers.
    - 小数点后的数字不断重复，它等于几分之几？
    - Express $0.\overline{57}$ as $a/b$.
