! A comment on a loop's line gives its depth.
subroutine stencil(n, steps, a, b)
  integer :: n, steps, i, j, step
  real(8) :: a(n, n), b(n, n)
  do step = 1, steps ! depth 1
    do j = 2, n - 1 ! depth 2
      do i = 2, n - 1 ! depth 3
        b(i, j) = (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1)) / 4
      end do
    end do
    call swap(a, b)
    do while (a(1, 1) > 1) ! depth 2
      call swap(b, a)
    end do
  end do
end subroutine
