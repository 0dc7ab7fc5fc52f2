//! The pieces of the logistic loss, without branches or library calls, so that loops over them
//! vectorise. `FMA` says whether the processor has fused multiply-add.

#[inline(always)]
fn mul_add<const FMA: bool>(a: f64, b: f64, c: f64) -> f64 {
    if FMA { a.mul_add(b, c) } else { a * b + c }
}

/// Estrin's scheme: these loops are bound by latency, and its chain is a third of Horner's.
#[inline(always)]
fn polynomial<const FMA: bool, const N: usize>(x: f64, quads: [[f64; 4]; N]) -> f64 {
    let square = x * x;
    let cubic =
        |[a, b, c, d]: [f64; 4]| mul_add::<FMA>(mul_add::<FMA>(d, x, c), square, mul_add::<FMA>(b, x, a));
    let mut sum = cubic(quads[N - 1]);
    for quad in (0..N - 1).rev() {
        sum = mul_add::<FMA>(sum, square * square, cubic(quads[quad]));
    }
    sum
}

/// exp(-|z|), to a relative error of 1e-14; it stops falling at |z| = 700.
#[inline(always)]
pub fn decay<const FMA: bool>(z: f64) -> f64 {
    // Adding 1.5 * 2^52 rounds to an integer and leaves it in the low bits; 1023 biases it.
    const ROUND: f64 = 6_755_399_441_055_744.0 + 1023.0;
    const LN2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const TAYLOR: [[f64; 4]; 3] = [
        [1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0],
        [1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5_040.0],
        [1.0 / 40_320.0, 1.0 / 362_880.0, 1.0 / 3_628_800.0, 1.0 / 39_916_800.0],
    ];
    let x = if z.abs() < 700.0 { -z.abs() } else { -700.0 };
    let shifted = mul_add::<FMA>(x, std::f64::consts::LOG2_E, ROUND);
    let power = shifted - ROUND;
    let rest = mul_add::<FMA>(power, -LN2_LOW, mul_add::<FMA>(power, -LN2_HIGH, x));
    polynomial::<FMA, 3>(rest, TAYLOR) * f64::from_bits(shifted.to_bits() << 52)
}

/// ln(1 + x) for x in [0, 1], by the series of 2 artanh(x / (2 + x)).
#[inline(always)]
pub fn ln_1p_unit<const FMA: bool>(x: f64) -> f64 {
    const SERIES: [[f64; 4]; 4] = {
        let mut series = [[0.0; 4]; 4];
        let mut term = 0;
        while term < 16 {
            series[term / 4][term % 4] = 2.0 / (2 * term + 1) as f64;
            term += 1;
        }
        series
    };
    let ratio = x / (2.0 + x);
    ratio * polynomial::<FMA, 4>(ratio * ratio, SERIES)
}

/// The natural logarithm of a positive, normal number.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    // The exponent's bits, under those of 2^52, spell 2^52 plus the biased exponent.
    let exponent = f64::from_bits((x.to_bits() >> 52) | (1075 << 52)) - (MANTISSA + 1024) as f64;
    exponent * std::f64::consts::LN_2
        + ln_1p_unit::<false>(f64::from_bits((x.to_bits() & MANTISSA) | (1023 << 52)) - 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library() {
        for z in (-69_000..69_000).map(|step| f64::from(step) * 0.010_01) {
            let exact = (-z.abs()).exp();
            assert!((ln(exact) + z.abs()).abs() < 1e-12, "ln at {z}");
            for ours in [decay::<false>(z), decay::<true>(z)] {
                assert!((ours / exact - 1.0).abs() < 1e-14, "exp at {z}");
            }
            for ours in [ln_1p_unit::<false>(exact), ln_1p_unit::<true>(exact)] {
                assert!((ours / exact.ln_1p() - 1.0).abs() < 1e-14, "ln at {z}");
            }
        }
    }
}
